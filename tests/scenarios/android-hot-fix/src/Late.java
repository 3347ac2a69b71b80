class Late {
    static String version() {
        return "old";
    }
}
