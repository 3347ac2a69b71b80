package android.content.pm;

import clinit.Api;

/** What activities, services, receivers and providers have in common. */
public class ComponentInfo extends PackageItemInfo {
    public ApplicationInfo applicationInfo;
    public String processName;
    public boolean enabled = true;
    public boolean exported;
    @Api(from = 26) public String splitName;
}
