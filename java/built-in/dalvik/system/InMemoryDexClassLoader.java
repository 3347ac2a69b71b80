package dalvik.system;

import clinit.Api;
import java.nio.ByteBuffer;

/** A loader over dex files that were never on disk. */
@Api(from = 26)
public final class InMemoryDexClassLoader extends BaseDexClassLoader {
    public InMemoryDexClassLoader(ByteBuffer dexBuffer, ClassLoader parent) {
        super(parent, new ByteBuffer[] {dexBuffer}, null);
    }

    /** The SDK has it from 27, and a device from 26. */
    public InMemoryDexClassLoader(ByteBuffer[] dexBuffers, ClassLoader parent) {
        super(parent, dexBuffers, null);
    }

    @Api(from = 29)
    public InMemoryDexClassLoader(ByteBuffer[] dexBuffers, String librarySearchPath, ClassLoader parent) {
        super(parent, dexBuffers, librarySearchPath);
    }
}
