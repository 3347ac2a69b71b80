package android.os;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Values by name, such as a manifest's {@code meta-data}. One of the wrong type reads as the default. */
public final class Bundle {
    private final Map<String, Object> mMap = new LinkedHashMap<>();

    public Bundle() {}

    public Bundle(Bundle other) {
        putAll(other);
    }

    public void putAll(Bundle other) {
        mMap.putAll(other.mMap);
    }

    public Object get(String key) {
        return mMap.get(key);
    }

    public boolean containsKey(String key) {
        return mMap.containsKey(key);
    }

    public void remove(String key) {
        mMap.remove(key);
    }

    public Set<String> keySet() {
        return mMap.keySet();
    }

    public int size() {
        return mMap.size();
    }

    public boolean isEmpty() {
        return mMap.isEmpty();
    }

    public void putBoolean(String key, boolean value) {
        mMap.put(key, value);
    }

    public boolean getBoolean(String key) {
        return getBoolean(key, false);
    }

    public boolean getBoolean(String key, boolean defaultValue) {
        return get(key) instanceof Boolean ? (Boolean) get(key) : defaultValue;
    }

    public void putInt(String key, int value) {
        mMap.put(key, value);
    }

    public int getInt(String key) {
        return getInt(key, 0);
    }

    public int getInt(String key, int defaultValue) {
        return get(key) instanceof Integer ? (Integer) get(key) : defaultValue;
    }

    public void putLong(String key, long value) {
        mMap.put(key, value);
    }

    public long getLong(String key) {
        return getLong(key, 0);
    }

    public long getLong(String key, long defaultValue) {
        return get(key) instanceof Long ? (Long) get(key) : defaultValue;
    }

    public void putFloat(String key, float value) {
        mMap.put(key, value);
    }

    public float getFloat(String key) {
        return getFloat(key, 0);
    }

    public float getFloat(String key, float defaultValue) {
        return get(key) instanceof Float ? (Float) get(key) : defaultValue;
    }

    public void putString(String key, String value) {
        mMap.put(key, value);
    }

    public String getString(String key) {
        return getString(key, null);
    }

    public String getString(String key, String defaultValue) {
        return get(key) instanceof String ? (String) get(key) : defaultValue;
    }

    @Override
    public String toString() {
        return "Bundle[" + mMap + "]";
    }
}
