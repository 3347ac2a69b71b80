// java.lang.foreign calls the C library: with structs, variadic arguments, errno, arrays in place, and calls back.
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.Arrays;

public class Main {
    static final Linker LINKER = Linker.nativeLinker();

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static int compare(MemorySegment a, MemorySegment b) {
        return Integer.compare(a.get(JAVA_INT, 0), b.get(JAVA_INT, 0));
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            System.out.println(function("pow", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE)).invoke(2.0, 10.0));

            MemoryLayout pair = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
            MemorySegment division = (MemorySegment) function("ldiv", FunctionDescriptor.of(pair, JAVA_LONG, JAVA_LONG)).invoke(arena, 17L, 5L);
            System.out.println(Arrays.toString(division.toArray(JAVA_LONG)));

            MemorySegment text = arena.allocate(32);
            FunctionDescriptor print = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, JAVA_DOUBLE);
            function("sprintf", print, Linker.Option.firstVariadicArg(2)).invoke(text, arena.allocateFrom("%d %.1f"), 7, 0.5);
            System.out.println(text.getString(0));

            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, -1);
            System.out.println("errno " + state.get(JAVA_INT, 0));

            MemorySegment inHeap = MemorySegment.ofArray("abcdef\0".getBytes()).asSlice(2);
            System.out.println(function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true)).invoke(inHeap));

            FunctionDescriptor order = FunctionDescriptor.of(JAVA_INT, ADDRESS.withTargetLayout(JAVA_INT), ADDRESS.withTargetLayout(JAVA_INT));
            MemorySegment comparator = LINKER.upcallStub(MethodHandles.lookup().findStatic(Main.class, "compare", order.toMethodType()), order, arena);
            MemorySegment numbers = arena.allocateFrom(JAVA_INT, 3, 1, 2);
            function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS)).invoke(numbers, 3L, 4L, comparator);
            System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));
        }
    }
}
