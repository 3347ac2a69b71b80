package sun.misc;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Runs an action once an object is gone. Android has kept this class, which the JDK dropped after 8. */
public final class Cleaner extends PhantomReference<Object> {
    private static final ReferenceQueue<Object> GONE = new ReferenceQueue<>();
    private static final Set<Cleaner> PENDING = Collections.synchronizedSet(new HashSet<>());

    private final Runnable action;

    private Cleaner(Object referent, Runnable action) {
        super(referent, GONE);
        this.action = action;
    }

    /** Whoever makes a cleaner also runs those that are due, so no thread is needed. */
    public static Cleaner create(Object referent, Runnable action) {
        for (Reference<?> due = GONE.poll(); due != null; due = GONE.poll()) {
            ((Cleaner) due).clean();
        }
        Cleaner cleaner = new Cleaner(referent, action);
        PENDING.add(cleaner);
        return cleaner;
    }

    public void clean() {
        if (PENDING.remove(this)) {
            action.run();
        }
    }
}
