package clinit.system.services;

import android.app.ActivityThread;
import android.content.ContentProvider;
import android.content.ContentValues;
import android.content.IContentProvider;
import android.content.pm.ProviderInfo;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.net.Uri;
import android.os.Bundle;
import android.provider.Settings;
import clinit.system.Call;
import clinit.system.Members;
import clinit.system.app.InstalledPackage;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The system's settings: empty at first but for the device's id, and gone when the process ends. */
final class SettingsProvider extends ContentProvider {
    private static SettingsProvider instance;

    /** By table and name, as in {@code secure/android_id}. */
    private final Map<String, String> values = new ConcurrentHashMap<>();

    private SettingsProvider() {
        values.put("secure/" + Settings.Secure.ANDROID_ID, "c11417c11417c114");
    }

    static ProviderInfo describe() {
        ProviderInfo info = new ProviderInfo();
        info.authority = Settings.AUTHORITY;
        info.name = SettingsProvider.class.getName();
        info.applicationInfo = InstalledPackage.describeSystem().applicationInfo;
        info.packageName = info.applicationInfo.packageName;
        info.exported = true;
        return info;
    }

    /** The framework asks for settings before the app has a context, so this one is attached to the system's. */
    static synchronized IContentProvider transport() {
        if (instance == null) {
            instance = new SettingsProvider();
            instance.attachInfoForTesting(Members.call(ActivityThread.currentActivityThread(), "getSystemContext"), describe());
        }
        return instance.getIContentProvider();
    }

    @Override
    public boolean onCreate() {
        return true;
    }

    /** The method is a verb and a table, as in {@code GET_secure}. */
    @Override
    public Bundle call(String method, String name, Bundle arguments) {
        String key = method.substring(method.indexOf('_') + 1) + "/" + name;
        if (method.startsWith("PUT_")) {
            values.compute(key, (same, old) -> arguments.getString(Settings.NameValueTable.VALUE));
            return null;
        }
        if (method.startsWith("LIST_")) {
            Bundle listing = new Bundle();
            listing.putSerializable(Settings.NameValueTable.VALUE, new HashMap<>());
            return listing;
        }
        return Bundle.forPair(Settings.NameValueTable.VALUE, method.startsWith("GET_") ? values.get(key) : null);
    }

    @Override
    public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
        return new MatrixCursor(columns == null ? new String[0] : columns);
    }

    @Override
    public String getType(Uri uri) {
        return null;
    }

    @Override
    public Uri insert(Uri uri, ContentValues row) {
        throw Call.notProvided("inserting into " + uri);
    }

    @Override
    public int delete(Uri uri, String selection, String[] arguments) {
        throw Call.notProvided("deleting from " + uri);
    }

    @Override
    public int update(Uri uri, ContentValues row, String selection, String[] arguments) {
        throw Call.notProvided("updating " + uri);
    }
}
