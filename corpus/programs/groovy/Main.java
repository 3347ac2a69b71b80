package app;

import groovy.lang.GroovyShell;

public class Main {
    public static void main(String[] args) {
        System.out.println(new GroovyShell().evaluate("groovy.json.JsonOutput.toJson((1..3).collect { it * 2 })"));
    }
}
