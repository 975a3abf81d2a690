import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A body that comes from a stream has no known length, so it is sent in chunks. */
class Match {
  static final HttpClient CLIENT = HttpClient.newHttpClient();
  static String room;

  static String call(String method, String path, String json) throws Exception {
    var body = HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(json.getBytes()));
    var request = HttpRequest.newBuilder(URI.create(room + path)).method(method, body).build();
    var response = CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) throw new IllegalStateException(response.body());
    return response.body();
  }

  public static void main(String[] arguments) throws Exception {
    room = arguments[0] + "/java";
    call("PUT", "", """
        {"paused": true, "profiles": {"default": {"strike": {"enabled": true}}}}""");
    call("POST", "/set_target", """
        {"id": "p", "position": [0, 0]}""");
    call("POST", "/spawn", """
        {"positions": [[6, 0]]}""");
    call("POST", "/step", """
        {"ticks": 150}""");
    boolean struck = call("GET", "/events", "").contains("strike_landed");
    String killed = call("POST", "/despawn", """
        {"agents": {"ids": [1]}}""").replaceAll("(?s).*\"count\":(\\d+).*", "$1");
    call("DELETE", "", "");
    System.out.println((struck ? "struck" : "spared") + ", and killed " + killed);
  }
}
