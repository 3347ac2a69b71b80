public class Second implements Runnable { public void run() { System.out.println("second provider"); } }
