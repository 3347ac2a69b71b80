package app;

import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;

public class Main {
    public static void main(String[] args) throws Exception {
        DefaultCamelContext camel = new DefaultCamelContext();
        RouteBuilder.addRoutes(camel, routes -> routes.from("direct:in").transform().simple("${body}!"));
        camel.start();
        System.out.println(camel.createProducerTemplate().requestBody("direct:in", "hello"));
        camel.stop();
    }
}
