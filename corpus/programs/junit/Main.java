package app;

import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

public class Main {
    public static void main(String[] args) throws Throwable {
        var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectPackage("app"));
        SummaryGeneratingListener results = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), results);
        for (var failure : results.getSummary().getFailures()) {
            throw failure.getException();
        }
        System.out.println(results.getSummary().getTestsSucceededCount());
    }
}
