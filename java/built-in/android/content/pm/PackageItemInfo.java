package android.content.pm;

import android.os.Bundle;

/** What every element of a manifest has. */
public class PackageItemInfo {
    public String name;
    public String packageName;
    /** Null if the element has no {@code meta-data}. */
    public Bundle metaData;
}
