public class Appended {}
