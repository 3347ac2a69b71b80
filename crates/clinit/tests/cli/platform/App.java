package org.shop;

import android.app.Activity;
import android.app.AlertDialog;
import android.app.Application;
import android.content.*;
import android.content.pm.*;
import android.content.res.*;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.database.sqlite.*;
import android.graphics.*;
import android.net.Uri;
import android.os.*;
import android.util.*;
import android.widget.*;
import java.util.*;

/** Prints one line for each part of the system. The test has what a device would print. */
public class App extends Application {
    static App instance;

    static void say(String subject, Object... values) {
        System.out.println(subject + ": " + Arrays.toString(values));
    }

    public static class Items extends ContentProvider {
        public boolean onCreate() {
            say("provider", getContext().getPackageName());
            return true;
        }

        public Cursor query(Uri uri, String[] columns, String where, String[] arguments, String order) {
            MatrixCursor cursor = new MatrixCursor(new String[] {"name"});
            cursor.addRow(new Object[] {uri.getLastPathSegment()});
            return cursor;
        }

        public String getType(Uri uri) { return null; }
        public Uri insert(Uri uri, ContentValues row) { return null; }
        public int delete(Uri uri, String where, String[] arguments) { return 0; }
        public int update(Uri uri, ContentValues row, String where, String[] arguments) { return 0; }
    }

    public static class Badge extends TextView {
        public Badge(Context context, AttributeSet attributes) {
            super(context, attributes);
            say("custom view", getText(), getClass().getClassLoader() == context.getClassLoader());
        }
    }

    public static class Home extends Activity {
        protected void onCreate(Bundle state) {
            super.onCreate(state);
            try {
                setContentView(getLayoutInflater().inflate(getAssets().openXmlResourceParser("res/layout/home.xml"), null));
            } catch (java.io.IOException e) {
                throw new AssertionError(e);
            }
            ImageView icon = (ImageView) findViewById(android.R.id.icon);
            say("activity", getTitle(), icon.getDrawable().getIntrinsicWidth() > 0, getWindow().getDecorView().getClass().getSimpleName());
            new AlertDialog.Builder(this).setMessage("hello").setPositiveButton(android.R.string.ok, null).show().dismiss();
            Toast.makeText(this, "hello", Toast.LENGTH_SHORT).show();
        }
    }

    public void onCreate() {
        instance = this;
        try {
            packages();
            resources();
            storage();
            values();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
        HandlerThread worker = new HandlerThread("worker");
        worker.start();
        Handler main = new Handler(getMainLooper());
        new Handler(worker.getLooper()).postDelayed(() -> main.post(() -> say("looper", Thread.currentThread().getName())), 50);
        main.postDelayed(() -> say("tomorrow"), 86_400_000);
    }

    void packages() throws Exception {
        PackageInfo info = getPackageManager().getPackageInfo(getPackageName(), PackageManager.GET_META_DATA | PackageManager.GET_ACTIVITIES);
        say("package", info.versionCode, info.applicationInfo.metaData.getString("channel"), info.activities[0].name);
        say("launcher", getPackageManager().getLaunchIntentForPackage(getPackageName()).getComponent().getClassName());
        say("permissions", checkCallingOrSelfPermission("android.permission.INTERNET"), checkCallingOrSelfPermission("android.permission.CAMERA"));
        try {
            getPackageManager().getPackageInfo("org.absent", 0);
        } catch (PackageManager.NameNotFoundException e) {
            say("absent", e.getMessage());
        }
        Cursor cursor = getContentResolver().query(Uri.parse("content://items/hat"), null, null, null, null);
        say("resolver", cursor.moveToFirst(), cursor.getString(0));
        say("loader", getClassLoader().getClass().getName(), getClassLoader().getParent().getClass().getName());
    }

    void resources() throws Exception {
        Configuration french = new Configuration(getResources().getConfiguration());
        french.setLocale(Locale.CANADA_FRENCH);
        say("strings", getString(android.R.string.cancel), createConfigurationContext(french).getString(android.R.string.cancel));
        say("names", getResources().getResourceName(android.R.color.white), getResources().getIdentifier("ok", "string", "android") == android.R.string.ok);
        say("array", getResources().getStringArray(android.R.array.phoneTypes)[0], getResources().getDimensionPixelSize(android.R.dimen.app_icon_size));
        Resources.Theme theme = getResources().newTheme();
        theme.applyStyle(android.R.style.Theme_Light, true);
        TypedArray style = theme.obtainStyledAttributes(new int[] {android.R.attr.colorBackground, android.R.attr.text});
        say("theme", Integer.toHexString(style.getColor(0, 0)), style.hasValue(1));
        say("assets", Arrays.asList(getAssets().list("")).contains("notes"), new Scanner(getAssets().open("notes/a.txt")).next());
    }

    void storage() throws Exception {
        SharedPreferences preferences = android.preference.PreferenceManager.getDefaultSharedPreferences(this);
        say("preferences", preferences.getInt("starts", 0), preferences.edit().putInt("starts", preferences.getInt("starts", 0) + 1).commit());
        SQLiteDatabase database = openOrCreateDatabase("shop.db", 0, null);
        database.execSQL("drop table if exists hats; not reached");
        database.execSQL("create table hats (name text unique, price real, picture blob)");
        database.beginTransaction();
        for (int i = 0; i < 3000; i++) database.execSQL("insert into hats values (?, ?, zeroblob(1000))", new Object[] {"hat" + i, i / 4.0});
        database.setTransactionSuccessful();
        database.endTransaction();
        // The rows do not fit in one window.
        Cursor cursor = database.rawQuery("select * from hats order by price", null);
        say("cursor", cursor.getCount(), cursor.moveToLast(), cursor.getString(0), cursor.getString(1), cursor.getBlob(2).length);
        cursor.close();
        try {
            database.execSQL("insert into hats (name) values ('hat1')");
        } catch (SQLiteConstraintException e) {
            say("constraint", e.getClass().getSimpleName());
        }
        database.close();
        say("folders", getFilesDir().isDirectory(), getExternalFilesDir(null).getPath().endsWith("/sdcard/Android/data/org.shop/files"));
    }

    void values() {
        Parcel parcel = Parcel.obtain();
        parcel.writeString("hi");
        parcel.writeInt(7);
        say("parcel", android.util.Base64.encodeToString(parcel.marshall(), android.util.Base64.NO_WRAP));
        Binder binder = new Binder();
        Bundle bundle = new Bundle();
        bundle.putBinder("binder", binder);
        parcel.setDataPosition(0);
        new Intent("buy", Uri.parse("shop://hats")).putExtras(bundle).writeToParcel(parcel, 0);
        parcel.setDataPosition(0);
        Intent copy = Intent.CREATOR.createFromParcel(parcel);
        say("intent", copy.getData(), copy.getExtras().getBinder("binder") == binder);
        Matrix matrix = new Matrix();
        matrix.setRotate(90);
        matrix.postTranslate(1, 1);
        float[] point = {2, 0};
        matrix.mapPoints(point);
        say("graphics", point[0], point[1], Integer.toHexString(Color.HSVToColor(new float[] {120, 1, 1})));
        LruCache<String, String> cache = new LruCache<>(1);
        cache.put("a", "");
        cache.put("b", "");
        say("cache", cache.snapshot().keySet(), Build.VERSION.SDK_INT == Integer.getInteger("level"));
        try {
            Bitmap.createBitmap(2, 2, Bitmap.Config.ARGB_8888).getPixel(0, 0);
        } catch (UnsupportedOperationException e) {
            say("pixels", e.getMessage());
        }
    }

    static String describe(Uri uri, ComponentName name) {
        return uri.getHost() + " " + name.getClassName() + " " + (instance != null);
    }

    static int signatures(Context context) throws Exception {
        Signature signature = context.getPackageManager().getPackageInfo(context.getPackageName(), PackageManager.GET_SIGNATURES).signatures[0];
        return Arrays.hashCode(signature.toByteArray());
    }
}
