package android.os;

import java.util.Iterator;
import java.util.LinkedList;
import java.util.ListIterator;

/** A looper's messages, in the order in which they are due. */
public final class MessageQueue {
    private final LinkedList<Message> messages = new LinkedList<>();
    private boolean quitting;

    MessageQueue() {}

    synchronized boolean enqueue(Message message) {
        if (quitting) {
            return false;
        }
        ListIterator<Message> place = messages.listIterator(messages.size());
        while (place.hasPrevious()) {
            if (place.previous().when <= message.when) {
                place.next();
                break;
            }
        }
        place.add(message);
        notifyAll();
        return true;
    }

    /** The first message, if it is due. Otherwise waits for a change or for at most {@code patience}, and gives null. */
    synchronized Message next(long patience) {
        long delay = messages.isEmpty() ? patience : messages.getFirst().when - SystemClock.uptimeMillis();
        if (delay <= 0) {
            return messages.removeFirst();
        }
        // A device's looper waits in native code, which leaves an interrupt pending.
        boolean interrupted = Thread.interrupted();
        try {
            if (!quitting) {
                wait(Math.min(delay, patience));
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return null;
    }

    /** Whether a message is due by that time, or is due already. */
    synchronized boolean hasMessageBy(long when) {
        return !messages.isEmpty() && messages.getFirst().when <= Math.max(when, SystemClock.uptimeMillis());
    }

    synchronized boolean isDone() {
        return quitting && messages.isEmpty();
    }

    synchronized void remove(Handler target, Runnable callback, int what) {
        for (Iterator<Message> each = messages.iterator(); each.hasNext(); ) {
            Message message = each.next();
            if (message.target == target && (callback == null ? message.what == what : message.callback == callback)) {
                each.remove();
            }
        }
    }

    /** Drops the messages that are due later than {@code when}, and takes no more. */
    synchronized void quit(long when) {
        quitting = true;
        while (!messages.isEmpty() && messages.getLast().when > when) {
            messages.removeLast();
        }
        notifyAll();
    }
}
