// The runtime's helpers that apps and packers reach for: raw memory, native allocations, what is loaded, and ciphers.

import dalvik.system.DexFile;
import dalvik.system.VMRuntime;
import java.io.File;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import libcore.io.Memory;

public class Main {
    public static void main(String[] args) throws Exception {
        VMRuntime runtime = VMRuntime.getRuntime();
        int[] numbers = (int[]) runtime.newNonMovableArray(int.class, 2);
        Memory.pokeInt(runtime.addressOf(numbers) + 4, 0x01020304, true);
        System.out.println("swapped: " + Integer.toHexString(numbers[1]));
        System.out.println("read back: " + Integer.toHexString(Memory.peekInt(runtime.addressOf(numbers) + 4, true)));

        WeakReference<Object> owner = new WeakReference<>(new Object());
        runtime.registerNativeAllocation(Runtime.getRuntime().maxMemory());
        System.out.println("native memory causes a collection: " + (owner.get() == null));

        System.out.println("size: " + (new DexFile("src.dex.zip").getStaticSizeOfDexFile() == new File("src.dex").length()));

        Method find = Class.forName("java.lang.VMClassLoader")
                .getDeclaredMethod("findLoadedClass", ClassLoader.class, String.class);
        find.setAccessible(true);
        System.out.println("loaded: " + find.invoke(null, Main.class.getClassLoader(), "Main"));

        System.out.println("packages: " + Main.class.getPackage() + " and " + p.Named.class.getPackage());
        try {
            String.class.getDeclaredField("value");
        } catch (NoSuchFieldException e) {
            System.out.println("a string has no value");
        }
        System.out.println("block: " + javax.crypto.Cipher.getInstance("AES/CBC/PKCS7Padding").getBlockSize());
    }
}
