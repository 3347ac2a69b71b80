package android.app;

import android.content.SharedPreferences;
import android.util.Log;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Preferences held in memory and written out at every commit. */
final class SharedPreferencesImpl implements SharedPreferences {
    private static final String TAG = "SharedPreferencesImpl";

    private final File mFile;
    private final Map<String, Object> mMap = new HashMap<>();
    private final Set<OnSharedPreferenceChangeListener> mListeners = new LinkedHashSet<>();

    SharedPreferencesImpl(File file) {
        mFile = file;
        try {
            if (file.exists()) {
                mMap.putAll(PreferencesFile.read(file));
            }
        } catch (IOException | IllegalArgumentException e) {
            Log.w(TAG, "Cannot read " + file, e);
        }
    }

    @Override
    public synchronized Map<String, ?> getAll() {
        return new HashMap<>(mMap);
    }

    /** A value of another type is a {@code ClassCastException} in the caller. */
    @SuppressWarnings("unchecked")
    private synchronized <T> T get(String key, T fallback) {
        return mMap.containsKey(key) ? (T) mMap.get(key) : fallback;
    }

    @Override
    public String getString(String key, String defValue) {
        return get(key, defValue);
    }

    @Override
    public Set<String> getStringSet(String key, Set<String> defValues) {
        return get(key, defValues);
    }

    @Override
    public int getInt(String key, int defValue) {
        return get(key, defValue);
    }

    @Override
    public long getLong(String key, long defValue) {
        return get(key, defValue);
    }

    @Override
    public float getFloat(String key, float defValue) {
        return get(key, defValue);
    }

    @Override
    public boolean getBoolean(String key, boolean defValue) {
        return get(key, defValue);
    }

    @Override
    public synchronized boolean contains(String key) {
        return mMap.containsKey(key);
    }

    @Override
    public Editor edit() {
        return new EditorImpl();
    }

    @Override
    public synchronized void registerOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener) {
        mListeners.add(listener);
    }

    @Override
    public synchronized void unregisterOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener) {
        mListeners.remove(listener);
    }

    /** Clearing comes first, wherever it was asked for. A null value removes its key. */
    synchronized boolean commit(boolean clear, Map<String, Object> changes) {
        if (clear) {
            mMap.clear();
        }
        List<String> changed = new ArrayList<>();
        for (Map.Entry<String, Object> change : changes.entrySet()) {
            Object value = change.getValue();
            if (!Objects.equals(value, value == null ? mMap.remove(change.getKey()) : mMap.put(change.getKey(), value))) {
                changed.add(change.getKey());
            }
        }
        boolean saved = save();
        for (String key : changed) {
            for (OnSharedPreferenceChangeListener listener : new ArrayList<>(mListeners)) {
                listener.onSharedPreferenceChanged(this, key);
            }
        }
        return saved;
    }

    private boolean save() {
        try {
            PreferencesFile.write(mFile, mMap);
            return true;
        } catch (IOException e) {
            Log.e(TAG, "Couldn't write SharedPreferences file " + mFile + ": " + e.getMessage());
            return false;
        }
    }

    final class EditorImpl implements Editor {
        private final Map<String, Object> mModified = new LinkedHashMap<>();
        private boolean mClear;

        private synchronized Editor put(String key, Object value) {
            mModified.put(key, value);
            return this;
        }

        @Override
        public Editor putString(String key, String value) {
            return put(key, value);
        }

        @Override
        public Editor putStringSet(String key, Set<String> values) {
            return put(key, values == null ? null : new HashSet<>(values));
        }

        @Override
        public Editor putInt(String key, int value) {
            return put(key, value);
        }

        @Override
        public Editor putLong(String key, long value) {
            return put(key, value);
        }

        @Override
        public Editor putFloat(String key, float value) {
            return put(key, value);
        }

        @Override
        public Editor putBoolean(String key, boolean value) {
            return put(key, value);
        }

        @Override
        public Editor remove(String key) {
            return put(key, null);
        }

        @Override
        public synchronized Editor clear() {
            mClear = true;
            return this;
        }

        @Override
        public synchronized boolean commit() {
            boolean saved = SharedPreferencesImpl.this.commit(mClear, mModified);
            mModified.clear();
            mClear = false;
            return saved;
        }

        @Override
        public void apply() {
            commit();
        }
    }
}
