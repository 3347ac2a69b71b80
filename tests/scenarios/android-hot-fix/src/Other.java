class Other {
    static String version() {
        return "old";
    }
}
