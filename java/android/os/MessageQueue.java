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

    /** Waits for a message. Null means that the looper has quit. */
    synchronized Message next() {
        boolean interrupted = false;
        Message message = poll();
        while (message == null && !quitting) {
            try {
                wait(messages.isEmpty() ? 0 : Math.max(1, messages.getFirst().when - SystemClock.uptimeMillis()));
            } catch (InterruptedException e) {
                interrupted = true;
            }
            message = poll();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return message;
    }

    /** The first message, if it is due. */
    synchronized Message poll() {
        return !messages.isEmpty() && messages.getFirst().when <= SystemClock.uptimeMillis() ? messages.removeFirst() : null;
    }

    synchronized void remove(Handler target, Runnable callback, int what) {
        for (Iterator<Message> each = messages.iterator(); each.hasNext(); ) {
            Message message = each.next();
            if (message.target == target && (callback == null ? message.what == what : message.callback == callback)) {
                each.remove();
            }
        }
    }

    synchronized void quit() {
        quitting = true;
        messages.clear();
        notifyAll();
    }
}
