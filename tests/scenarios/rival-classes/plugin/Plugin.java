public class Plugin {
    public Plugin() {
        Main.show(new Parcel());
        Main.measure(new Box());
    }
}
