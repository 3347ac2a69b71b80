class Late {
    static String version() {
        return "new";
    }
}
