package android.content;

import java.util.Objects;

/** A package, and the class of one of its components. */
public final class ComponentName {
    private final String mPackage;
    private final String mClass;

    public ComponentName(String pkg, String cls) {
        mPackage = Objects.requireNonNull(pkg, "package name is null");
        mClass = Objects.requireNonNull(cls, "class name is null");
    }

    public ComponentName(Context pkg, String cls) {
        this(pkg.getPackageName(), cls);
    }

    public ComponentName(Context pkg, Class<?> cls) {
        this(pkg, cls.getName());
    }

    public String getPackageName() {
        return mPackage;
    }

    public String getClassName() {
        return mClass;
    }

    public String flattenToString() {
        return mPackage + "/" + mClass;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ComponentName && flattenToString().equals(((ComponentName) other).flattenToString());
    }

    @Override
    public int hashCode() {
        return mPackage.hashCode() + mClass.hashCode();
    }

    @Override
    public String toString() {
        return "ComponentInfo{" + flattenToString() + "}";
    }
}
