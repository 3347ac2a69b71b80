class Library {
    static Object removed() {
        return null;
    }

    static Object hidden() {
        return null;
    }

    static Object moved() {
        return null;
    }
}

interface Changed {
    void run();
}
