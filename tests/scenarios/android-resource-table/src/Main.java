// Plain values from an APK's resource table. aapt built files/resources.apk, for the package `p`, from:
//
//   values/      string greeting "héllo %s", string alias @string/greeting, integer answer 42, bool on true
//   values-de/   string greeting "hallo", string german "nur"
//   raw/         secret.txt, which holds "k"
import android.content.res.AssetManager;
import android.content.res.Resources;

public class Main {
    public static void main(String[] args) throws Exception {
        AssetManager assets = new AssetManager();
        assets.addAssetPath("resources.apk");
        Resources resources = new Resources(assets);
        System.out.println(resources.getString(resources.getIdentifier("greeting", "string", "p"), "you"));
        System.out.println(resources.getString(resources.getIdentifier("p:string/alias", null, null)));
        System.out.println(resources.getString(resources.getIdentifier("string/german", null, "p")));
        System.out.println(resources.getInteger(resources.getIdentifier("answer", "integer", "p")));
        System.out.println(resources.getBoolean(resources.getIdentifier("on", "bool", "p")));
        System.out.println((char) resources.openRawResource(resources.getIdentifier("secret", "raw", "p")).read());
        System.out.println(resources.getIdentifier("greeting", "string", "q"));
        try {
            resources.getString(0x7f7f0000);
        } catch (Resources.NotFoundException e) {
            System.out.println(e.getMessage());
        }
    }
}
