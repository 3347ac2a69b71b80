class Library {
    private static Object hidden() {
        return null;
    }

    Object moved() {
        return null;
    }
}

abstract class Changed {
    abstract void run();
}
