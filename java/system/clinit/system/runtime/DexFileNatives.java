package clinit.system.runtime;

import clinit.DexRuntime;
import clinit.Rules;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Phone;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;

/** {@code DexFile}. Its cookie is an {@code int}, a {@code long} or from API 23 a {@code long[]}. */
@Implements(value = "dalvik.system.DexFile", ignoring = {"setTrusted", "verifyInBackground", "isBackedByOatFile"})
final class DexFileNatives {
    private DexFileNatives() {}

    static Object openDexFile(String source, String output) throws IOException {
        return cookie(DexRuntime.open(new File(source).getAbsolutePath(), output == null ? null : new File(output).getAbsolutePath()));
    }

    static Object createCookieWithArray(byte[] array, int start, int end) throws IOException {
        return cookie(DexRuntime.open(ByteBuffer.wrap(array, start, end - start)));
    }

    static Object createCookieWithDirectBuffer(ByteBuffer buffer) throws IOException {
        return cookie(DexRuntime.open(buffer));
    }

    static Object openInMemoryDexFiles(ByteBuffer[] buffers) throws IOException {
        return cookie(DexRuntime.open(buffers));
    }

    static Class<?> defineClass(String name, ClassLoader loader, Call call) throws ClassNotFoundException {
        return DexRuntime.define(number(call.arguments[2]), name, loader);
    }

    static String[] getClassNameList(Call call) {
        return DexRuntime.classNames(number(call.arguments[0]));
    }

    static long getStaticSizeOfDexFile(Object cookie) {
        return DexRuntime.size(number(cookie));
    }

    static void closeDexFile(Call call) {
        DexRuntime.close(number(call.arguments[0]));
    }

    static boolean isDexOptNeeded(String file) throws IOException {
        return DexRuntime.needsOptimizing(new File(file).getAbsolutePath());
    }

    static boolean isReadOnlyJavaDclEnforced() {
        return Rules.WRITABLE_DEX_REFUSED;
    }

    private static Object cookie(int number) {
        return Phone.LEVEL >= 23 ? new long[] {0, number} : (Object) number;
    }

    private static int number(Object cookie) {
        return cookie instanceof long[] ? (int) ((long[]) cookie)[1] : cookie == null ? 0 : ((Number) cookie).intValue();
    }
}
