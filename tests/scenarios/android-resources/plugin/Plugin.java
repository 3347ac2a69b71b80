public class Plugin {}
