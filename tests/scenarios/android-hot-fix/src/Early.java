class Early {
    static String version() {
        return "old";
    }
}
