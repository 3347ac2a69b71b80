<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="shop">
    <uses-sdk android:minSdkVersion="19" android:targetSdkVersion="34"/>
    <application android:name=".ShopApplication">
        <activity android:name=".CartActivity"/>
    </application>
</manifest>
