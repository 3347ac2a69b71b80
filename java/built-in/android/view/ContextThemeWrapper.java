package android.view;

import android.content.Context;
import android.content.ContextWrapper;

/** The superclass of {@code Activity}. Themes are not provided. */
public class ContextThemeWrapper extends ContextWrapper {
    public ContextThemeWrapper() {
        super(null);
    }

    @Override
    protected void attachBaseContext(Context newBase) {
        super.attachBaseContext(newBase);
    }
}
