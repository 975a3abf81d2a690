// PostAsJsonAsync serialises as it sends, so its bodies go in chunks.

using System.Net.Http.Json;
using System.Text.Json.Nodes;

using var client = new HttpClient();
var room = args[0] + "/dotnet";

async Task<JsonNode> Read(Task<HttpResponseMessage> call)
{
    using var response = await call;
    var text = await response.Content.ReadAsStringAsync();
    return response.IsSuccessStatusCode ? JsonNode.Parse(text)! : throw new HttpRequestException(text);
}
Task<JsonNode> Post(string command, object body) => Read(client.PostAsJsonAsync($"{room}/{command}", body));

var profiles = new { @default = new { strike = new { enabled = true } } };
await Read(client.PutAsJsonAsync(room, new { paused = true, profiles }));
await Post("set_target", new { id = "p", position = new { x = 0, y = 0 } });
var spawned = await Post("spawn", new { positions = new[] { new { x = 6, y = 0 } }, userData = 7 });
await Post("step", new { ticks = 150 });
var strikes = (await Read(client.GetAsync($"{room}/events?kinds=strike_landed")))["events"]!.AsArray();
var killed = await Post("despawn", new { agents = new { ids = spawned["ids"] } });
await Read(client.DeleteAsync(room));
Console.WriteLine($"{(strikes.Count > 0 ? "struck" : "spared")}, and killed {killed["count"]}");
