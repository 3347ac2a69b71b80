import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandleInfo;
import java.util.ArrayList;
import java.util.List;

/** Writes the class `Generated`, whose methods each return one call site's result or one constant. javac can't. */
class Sites {
    private static final String RESULT = "()Ljava/lang/Object;";
    private static final int LDC_W = 0x13, INVOKEDYNAMIC = 0xba, ARETURN = 0xb0, PUBLIC_STATIC = 9;

    static class Bytes extends ByteArrayOutputStream {
        int entries;

        Bytes words(int... words) {
            for (int word : words) {
                write(word >> 8);
                write(word);
            }
            return this;
        }

        Bytes table(Bytes table) {
            words(table.entries).writeBytes(table.toByteArray());
            return this;
        }
    }

    final List<String> methodNames = new ArrayList<>();
    private final Bytes pool = new Bytes(), methods = new Bytes(), bootstraps = new Bytes();

    Sites() {
        pool.entries = 1;
    }

    private int entry(int tag, int... words) {
        pool.write(tag);
        return pool.words(words).entries++;
    }

    private int text(String text) {
        int index = entry(1, text.length());
        pool.writeBytes(text.getBytes());
        return index;
    }

    private int nameAndType(String name, String descriptor) {
        return entry(12, text(name), text(descriptor));
    }

    int integer(int value) {
        return entry(3, value >> 16, value);
    }

    int methodType(String descriptor) {
        return entry(16, text(descriptor));
    }

    int handle(int kind, String owner, String name, String descriptor) {
        int member = entry(descriptor.startsWith("(") ? 10 : 9, entry(7, text(owner)), nameAndType(name, descriptor));
        pool.write(15);
        return entry(kind, member);
    }

    private int bootstrap(int... arguments) {
        String parameters = "Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;";
        int method = handle(MethodHandleInfo.REF_invokeStatic, "Main", "bootstrap", "(" + parameters + ")Ljava/lang/Object;");
        return bootstraps.words(method, arguments.length).words(arguments).entries++;
    }

    int dynamic(String name, String descriptor, int... arguments) {
        return entry(17, bootstrap(arguments), nameAndType(name, descriptor));
    }

    void callSite(String name, int... arguments) {
        Bytes code = new Bytes();
        code.write(INVOKEDYNAMIC);
        method(name, code.words(entry(18, bootstrap(arguments), nameAndType(name, RESULT)), 0));
    }

    void constant(String name, int constant) {
        Bytes code = new Bytes();
        code.write(LDC_W);
        method(name, code.words(constant));
    }

    private void method(String name, Bytes code) {
        code.write(ARETURN);
        methods.words(PUBLIC_STATIC, text(name), text(RESULT), 1, text("Code"), 0, 12 + code.size(), 1, 0, 0, code.size());
        methods.writeBytes(code.toByteArray());
        methods.words(0, 0).entries++;
        methodNames.add(name);
    }

    byte[] toBytes() {
        int self = entry(7, text("Generated")), parent = entry(7, text("java/lang/Object")), attribute = text("BootstrapMethods");
        Bytes file = new Bytes().words(0xcafe, 0xbabe, 0, 55).table(pool).words(1, self, parent, 0, 0).table(methods);
        return file.words(1, attribute, 0, 2 + bootstraps.size()).table(bootstraps).toByteArray();
    }
}
