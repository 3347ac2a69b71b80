package android.content;

import android.os.Bundle;

/** What an activity was started with, or a bag of results, as hot-fix loaders use it. It cannot be sent. */
public class Intent {
    public static final String ACTION_MAIN = "android.intent.action.MAIN";

    private final Bundle mExtras = new Bundle();
    private String mAction;
    private ComponentName mComponent;

    public Intent() {}

    public Intent(String action) {
        mAction = action;
    }

    public Intent(Context packageContext, Class<?> cls) {
        mComponent = new ComponentName(packageContext, cls);
    }

    public String getAction() {
        return mAction;
    }

    public ComponentName getComponent() {
        return mComponent;
    }

    public Intent setComponent(ComponentName component) {
        mComponent = component;
        return this;
    }

    public Intent setClassName(String packageName, String className) {
        return setComponent(new ComponentName(packageName, className));
    }

    public Bundle getExtras() {
        return mExtras.isEmpty() ? null : new Bundle(mExtras);
    }

    public boolean hasExtra(String name) {
        return mExtras.containsKey(name);
    }

    public Intent putExtra(String name, String value) {
        mExtras.putString(name, value);
        return this;
    }

    public Intent putExtra(String name, int value) {
        mExtras.putInt(name, value);
        return this;
    }

    public Intent putExtra(String name, long value) {
        mExtras.putLong(name, value);
        return this;
    }

    public Intent putExtra(String name, boolean value) {
        mExtras.putBoolean(name, value);
        return this;
    }

    public String getStringExtra(String name) {
        return mExtras.getString(name);
    }

    public int getIntExtra(String name, int defaultValue) {
        return mExtras.getInt(name, defaultValue);
    }

    public long getLongExtra(String name, long defaultValue) {
        return mExtras.getLong(name, defaultValue);
    }

    public boolean getBooleanExtra(String name, boolean defaultValue) {
        return mExtras.getBoolean(name, defaultValue);
    }
}
