public class Plugin { @Override public String toString() { return "Shared from the " + Shared.origin(); } }
