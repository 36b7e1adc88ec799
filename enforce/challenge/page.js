// Comments and indentation are not sent. If this does not run, the form does the same with a press.
(function () {
	var field = document.getElementById("robots_check"), form = field.form, isLeaving;
	var isOutside = "outside" in field.dataset, isAutomatic = "automatic" in field.dataset;
	var here = location.href.split("#")[0];
	var markers = here.match(/[?&]robots_check=[ap]/g) || [];
	var entry = performance.getEntriesByType("navigation")[0] || { name: "" };

	function leave(by) {
		if (isLeaving) return;
		isLeaving = true;
		form.style.visibility = "hidden";
		document.documentElement.classList.add("leaving");

		// The marker needs the way back only if the server has seen another URL.
		var query = here.replace(/^[^?]*/, "");
		var back = query.length > 1 ? query : "./" + location.pathname.split("/").pop() + query;
		var isRewritten = !markers.length && back != field.value.replace(/^p\d+/, "") && back.length < 1000;
		var next = here + (query ? "&" : "?") + "robots_check=" + by + (isRewritten ? encodeURIComponent(back) : "");

		// A text fragment is not in location.hash.
		var fragment = (entry.name.match(/#.*:~:.*/) || [location.hash])[0];

		// The page's URL becomes the Referer. That is the site's own page if the visit began there.
		// Otherwise it is a marker, which gets through a proxy that drops queries.
		var from = document.referrer;
		if (markers.length || from == next || from.indexOf(location.origin + "/") != 0) from = "?robots_check=" + by + "0";
		if (!isOutside) history.replaceState(null, "", from);
		location.replace(next + fragment);
	}

	// The check's own redirect leads back here if cookies are dropped or a cache has kept this page.
	function mayBeLoop() {
		if (!entry.redirectCount) return false;
		try {
			if (sessionStorage.robots_check == here) return true;
			sessionStorage.robots_check = here;
			return false;
		} catch (error) {
			// A browser that refuses cookies has no storage, but gets no redirect either.
			return isOutside || error.name != "SecurityError";
		}
	}

	form.onsubmit = function () {
		leave("p");
		return false;
	};

	// Without its sandbox, the page would turn another site's link into a click on this one.
	if (isOutside && self.origin != "null") return;

	// One marker in the URL has been dropped on the way, and gets one more try.
	if (markers.length == 1 && markers[0].slice(-1) == "p") leave("p");
	else if (isAutomatic && markers.length < 2 && !mayBeLoop()) leave("a");
})();
