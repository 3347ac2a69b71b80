// Which method a call runs: overriding, `super`, defaults, private methods, and methods of another package.
import other.Base;

public class Main {
    interface Greeter { default String greet() { return "Greeter"; } }
    interface Polite extends Greeter { default String greet() { return "Polite>" + Greeter.super.greet(); } }
    interface Plain extends Greeter {}

    static class Diamond implements Plain, Polite {}
    static class Parent { public String greet() { return "Parent"; } private String secret() { return "Parent's"; } }
    static class ClassWins extends Parent implements Polite { String secret() { return "child's"; } }
    static class Chain extends Diamond { public String greet() { return "Chain>" + super.greet(); } }
    abstract static class Unfinished implements Comparable<String> {}
    static class Bridged extends Unfinished { public int compareTo(String other) { return other.length(); } }

    static class Outsider extends Base {
        String local() { return "Outsider"; }
        protected String inherited() { return "Outsider"; }
    }

    public static void main(String[] args) {
        // One call site meets them all, again and again.
        Greeter[] greeters = {new Diamond(), new ClassWins(), new Chain(), new Plain() {}, new Diamond(), new Chain()};
        for (Greeter greeter : greeters) System.out.println(greeter.greet());
        System.out.println(((Parent) new ClassWins()).secret());
        Unfinished unfinished = new Bridged();
        System.out.println(unfinished.compareTo("four"));
        System.out.println(new Outsider().report());
    }
}
