class Other {
    static String version() {
        return "new";
    }
}
