package sun.misc;

import java.util.Enumeration;
import java.util.NoSuchElementException;

/** Several enumerations, one after another. Android has kept this class, which the JDK dropped after 8. */
public final class CompoundEnumeration<E> implements Enumeration<E> {
    private final Enumeration<E>[] parts;
    private int current;

    public CompoundEnumeration(Enumeration<E>[] parts) {
        this.parts = parts;
    }

    @Override
    public boolean hasMoreElements() {
        while (current < parts.length && (parts[current] == null || !parts[current].hasMoreElements())) {
            current++;
        }
        return current < parts.length;
    }

    @Override
    public E nextElement() {
        if (!hasMoreElements()) {
            throw new NoSuchElementException();
        }
        return parts[current].nextElement();
    }
}
