package android.app;

import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.view.ContextThemeWrapper;

/** An activity as far as {@link #onCreate}. It has no window. */
public class Activity extends ContextThemeWrapper {
    boolean mCalled;
    private Application mApplication;
    private Intent mIntent;
    private ComponentName mComponent;
    private boolean mFinished;

    final void attach(Context context, Application application, Intent intent) {
        attachBaseContext(context);
        mApplication = application;
        mIntent = intent;
        mComponent = intent.getComponent();
    }

    protected void onCreate(Bundle savedInstanceState) {
        mApplication.dispatchActivityCreated(this, savedInstanceState);
        mCalled = true;
    }

    public final Application getApplication() {
        return mApplication;
    }

    public Intent getIntent() {
        return mIntent;
    }

    public ComponentName getComponentName() {
        return mComponent;
    }

    public void finish() {
        mFinished = true;
    }

    public boolean isFinishing() {
        return mFinished;
    }
}
