package android.content.pm;

/** A manifest's {@code provider}. */
public final class ProviderInfo extends ComponentInfo {
    public String authority;
    public int initOrder;
    public boolean grantUriPermissions;
}
