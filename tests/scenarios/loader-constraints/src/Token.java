public class Token {}
