package clinit.hotfix;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** Changes to the framework's fields, which can be taken back: an app runs all of a patch or none of it. */
final class Changes {
    private final List<Change> made = new ArrayList<>();

    void set(Object owner, String field, Object value) {
        Change change = new Change(owner, field);
        Members.set(owner, field, value);
        made.add(change);
    }

    /** Puts the first element of one object's array or list in front of those of another's. */
    void prependFirst(Object from, Object to, String field) {
        Object source = Members.get(from, field);
        Object target = Members.get(to, field);
        if (target instanceof List) {
            List<Object> joined = new ArrayList<>((List<?>) target);
            joined.add(0, ((List<?>) source).get(0));
            set(to, field, joined);
        } else {
            int length = Array.getLength(target);
            Object joined = Array.newInstance(target.getClass().getComponentType(), length + 1);
            Array.set(joined, 0, Array.get(source, 0));
            System.arraycopy(target, 0, joined, 1, length);
            set(to, field, joined);
        }
    }

    void undo() {
        while (!made.isEmpty()) {
            Change change = made.remove(made.size() - 1);
            Members.set(change.owner, change.field, change.earlierValue);
        }
    }

    private static final class Change {
        final Object owner;
        final String field;
        final Object earlierValue;

        Change(Object owner, String field) {
            this.owner = owner;
            this.field = field;
            earlierValue = Members.get(owner, field);
        }
    }
}
