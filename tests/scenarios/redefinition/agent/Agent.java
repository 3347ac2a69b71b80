public class Agent {
    public static java.lang.instrument.Instrumentation instrumentation;

    public static void premain(String options, java.lang.instrument.Instrumentation given) {
        instrumentation = given;
    }
}
