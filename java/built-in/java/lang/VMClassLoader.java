package java.lang;

/** The runtime's side of {@code ClassLoader}, which hot-fix code calls by reflection to ask what is loaded. */
class VMClassLoader {
    static native Class<?> findLoadedClass(ClassLoader loader, String name);
}
