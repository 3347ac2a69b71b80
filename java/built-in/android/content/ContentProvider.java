package android.content;

import android.content.pm.ProviderInfo;

/** A provider's start-up, which libraries use to run code before {@code Application.onCreate}. Queries are not provided. */
public abstract class ContentProvider {
    private Context mContext;

    public abstract boolean onCreate();

    public final Context getContext() {
        return mContext;
    }

    public void attachInfo(Context context, ProviderInfo info) {
        if (mContext == null) {
            mContext = context;
            onCreate();
        }
    }
}
