public class Parcel {
    public static class Label {
        public String text = "the host's label";
    }

    public long count;
    public Label label = new Label();

    public String describe() {
        return "the host's parcel";
    }
}
