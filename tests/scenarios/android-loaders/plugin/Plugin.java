public class Plugin {
    @Override
    public String toString() {
        return "plugin of " + getClass().getClassLoader().getClass().getSimpleName();
    }
}
