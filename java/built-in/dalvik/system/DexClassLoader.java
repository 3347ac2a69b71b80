package dalvik.system;

import clinit.Rules;
import java.io.File;

/** A loader that is told where to put optimised dex. Once that is ignored, it is a {@link PathClassLoader} by another name. */
public class DexClassLoader extends BaseDexClassLoader {
    public DexClassLoader(String dexPath, String optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        super(dexPath, Rules.OPTIMIZED_DIRECTORY_REQUIRED ? new File(optimizedDirectory) : null, librarySearchPath, parent);
    }
}
