package shop;

import android.app.Activity;
import android.os.Bundle;
import clinit.hotfix.HotFix;

public final class CartActivity extends Activity {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        System.out.println(Cart.receipt());
        HotFix.markHealthy(this);
    }
}
