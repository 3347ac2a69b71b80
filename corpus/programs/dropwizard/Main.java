package app;

import io.dropwizard.core.Application;
import io.dropwizard.core.Configuration;
import io.dropwizard.core.setup.Environment;

public class Main extends Application<Configuration> {
    @Override
    public void run(Configuration configuration, Environment environment) {}

    public static void main(String[] args) throws Exception {
        // This command builds and validates the default configuration, and starts no server.
        new Main().run("check");
    }
}
