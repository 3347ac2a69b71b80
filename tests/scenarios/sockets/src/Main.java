// TCP and UDP over the loopback interface: blocking, with a timeout, selected, asynchronous, refused and closed.

import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;

public class Main {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        System.out.println(InetAddress.getByName("localhost") + " " + NetworkInterface.getByInetAddress(HERE).isLoopback());
        streams();
        datagrams();
        channels();
    }

    static void streams() throws Exception {
        ServerSocket server = new ServerSocket(0, 5, HERE);
        try (Socket client = new Socket(HERE, server.getLocalPort()); Socket peer = server.accept()) {
            client.setTcpNoDelay(true);
            client.setSoLinger(true, 3);
            System.out.println(client.getTcpNoDelay() + " " + client.getSoLinger() + " " + peer.getSoLinger() + " " + peer.getKeepAlive());
            System.out.println(peer.getInetAddress() + " " + (peer.getPort() == client.getLocalPort()));
            client.getOutputStream().write("ping\n".getBytes());
            client.shutdownOutput();
            BufferedReader lines = new BufferedReader(new InputStreamReader(peer.getInputStream()));
            System.out.println(lines.readLine() + " " + lines.readLine());
            client.setSoTimeout(10);
            client.getInputStream().read();
        } catch (SocketTimeoutException e) {
            System.out.println(e);
        }
        try {
            new ServerSocket(server.getLocalPort(), 5, HERE);
        } catch (BindException e) {
            System.out.println(e.getMessage().startsWith("Address already in use"));
        }
        Thread waiter = new Thread(() -> {
            try {
                server.accept();
            } catch (IOException e) {
                System.out.println(e.getClass());
            }
        });
        waiter.start();
        Thread.sleep(50);
        server.close();
        waiter.join();
        // Bound but not listening, so that the port can be no one else's.
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(HERE, 0));
            new Socket(HERE, deaf.getLocalPort());
        } catch (ConnectException e) {
            System.out.println(e.getMessage().startsWith("Connection refused"));
        }
    }

    static void datagrams() throws Exception {
        try (DatagramSocket socket = new DatagramSocket(0, HERE); DatagramChannel channel = DatagramChannel.open()) {
            channel.bind(new InetSocketAddress(HERE, 0)).send(ByteBuffer.wrap("too long".getBytes()), socket.getLocalSocketAddress());
            DatagramPacket packet = new DatagramPacket(new byte[3], 3);
            socket.receive(packet);
            socket.send(packet);
            ByteBuffer echo = ByteBuffer.allocate(8);
            System.out.println(channel.receive(echo).equals(socket.getLocalSocketAddress()) + " " + new String(echo.array()).trim());
        }
    }

    static void channels() throws Exception {
        try (AsynchronousServerSocketChannel server = AsynchronousServerSocketChannel.open().bind(new InetSocketAddress(HERE, 0));
                SocketChannel client = SocketChannel.open();
                Selector selector = Selector.open()) {
            client.configureBlocking(false);
            client.connect(server.getLocalAddress());
            AsynchronousSocketChannel peer = server.accept().get();
            System.out.println("connected " + client.finishConnect() + ", wrote " + peer.write(ByteBuffer.allocate(5)).get());
            client.register(selector, SelectionKey.OP_READ);
            System.out.println("ready " + selector.select() + ", read " + client.read(ByteBuffer.allocate(8)));
            peer.close();
        }
    }
}
