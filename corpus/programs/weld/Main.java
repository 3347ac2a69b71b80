package app;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;

public class Main {
    @ApplicationScoped
    public static class Greeter {
        public String greet() {
            return "hello";
        }
    }

    public static void main(String[] args) {
        var initializer = SeContainerInitializer.newInstance().disableDiscovery().addBeanClasses(Greeter.class);
        try (SeContainer container = initializer.initialize()) {
            System.out.println(container.select(Greeter.class).get().greet());
        }
    }
}
