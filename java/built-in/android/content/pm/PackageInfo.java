package android.content.pm;

import clinit.Api;

/** A whole manifest. A kind of component that it has none of is null. Signatures are not provided. */
public class PackageInfo {
    public String packageName;
    public int versionCode;
    public String versionName;
    public long firstInstallTime;
    public long lastUpdateTime;
    public ApplicationInfo applicationInfo;
    public ActivityInfo[] activities;
    public ActivityInfo[] receivers;
    public ServiceInfo[] services;
    public ProviderInfo[] providers;

    @Api(from = 28)
    public long getLongVersionCode() {
        return versionCode & 0xffffffffL;
    }
}
