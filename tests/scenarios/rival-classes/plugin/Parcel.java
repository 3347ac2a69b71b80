public class Parcel {
    public static class Label {
        public String text = "the plugin's label";
    }

    public long count;
    public Label label = new Label();

    public String describe() {
        return "the plugin's parcel";
    }
}
