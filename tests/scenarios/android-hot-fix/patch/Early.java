class Early {
    static String version() {
        return "new";
    }
}
