package shop.app;

import jakarta.servlet.ServletResponse;
import java.io.IOException;
import shop.core.Prices;
import shop.legacy.Labels;

public final class Shop {
    /** The container provides the servlet API. */
    public void serve(ServletResponse response) throws IOException {
        response.getWriter().println(Labels.pad(Prices.describe(60)));
    }
}
