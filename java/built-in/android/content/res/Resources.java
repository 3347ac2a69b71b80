package android.content.res;

import android.content.res.ResourceTable.Value;
import clinit.Api;
import java.io.IOException;
import java.io.InputStream;

/** An app's assets, strings, numbers and raw files, as a device with no locale and no screen would choose them. */
public class Resources {
    /** A device follows no longer a chain of references. */
    private static final int MAX_REFERENCES = 20;

    private final AssetManager mAssets;
    @Api(from = 24) ClassLoader mClassLoader;

    public Resources(AssetManager assets) {
        mAssets = assets;
    }

    public final AssetManager getAssets() {
        return mAssets;
    }

    /** Takes {@code package:type/name}, of which the first two parts may come from the defaults. Zero if there is none. */
    public int getIdentifier(String name, String defType, String defPackage) {
        int colon = name.indexOf(':');
        int slash = name.indexOf('/', colon);
        String packageName = colon < 0 ? defPackage : name.substring(0, colon);
        String type = slash < 0 ? defType : name.substring(colon + 1, slash);
        for (ResourceTable table : mAssets.tables()) {
            int id = table.idOf(packageName, type, name.substring(Math.max(colon, slash) + 1));
            if (id != 0) {
                return id;
            }
        }
        return 0;
    }

    public String getString(int id) {
        Value value = resolve(id, "String resource");
        if (value.text == null) {
            throw wrongType(id, value);
        }
        return value.text;
    }

    public String getString(int id, Object... formatArgs) {
        return String.format(getString(id), formatArgs);
    }

    public int getInteger(int id) {
        Value value = resolve(id, "Resource");
        if (value.type < Value.FIRST_INT || value.type > Value.LAST_INT) {
            throw wrongType(id, value);
        }
        return value.data;
    }

    public boolean getBoolean(int id) {
        return getInteger(id) != 0;
    }

    public InputStream openRawResource(int id) {
        String file = resolve(id, "Resource").text;
        try {
            return mAssets.openNonAsset(String.valueOf(file));
        } catch (IOException e) {
            throw new NotFoundException("File " + file + " from resource ID #0x" + Integer.toHexString(id));
        }
    }

    private Value resolve(int id, String what) {
        Value value = choose(id);
        for (int i = 0; i < MAX_REFERENCES && value != null && value.type == Value.REFERENCE; i++) {
            value = choose(value.data);
        }
        if (value == null) {
            throw new NotFoundException(what + " ID #0x" + Integer.toHexString(id));
        }
        return value;
    }

    /** The value without qualifiers, or else any. */
    private Value choose(int id) {
        Value chosen = null;
        for (ResourceTable table : mAssets.tables()) {
            for (Value value : table.valuesOf(id)) {
                if (chosen == null || value.isDefault && !chosen.isDefault) {
                    chosen = value;
                }
            }
        }
        return chosen;
    }

    private static NotFoundException wrongType(int id, Value value) {
        return new NotFoundException(String.format("Resource ID #0x%x type #0x%x is not valid", id, value.type));
    }

    public static class NotFoundException extends RuntimeException {
        private static final long serialVersionUID = 1;

        public NotFoundException() {}

        public NotFoundException(String name) {
            super(name);
        }
    }
}
